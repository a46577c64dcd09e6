"""Words that signal each aspect, outright or by implication. Model-written, in `clean` form."""

_WORDS = {
    "scenery": """
        vista vistas paisaje paisajes panorama panoramica panoramicas mirador atardecer atardeceres
        amanecer naturaleza vegetacion jardin jardines playa playas mar arena cascada cascadas lago
        montana montanas cenote cristalina arquitectura edificio edificios fachada colonial murales
        ruinas piramide piramides monumento esculturas pinturas obras piezas coleccion exposicion
        exposiciones exhibicion ambiente ambientacion atmosfera entorno decoracion decorado
        iluminacion hermoso hermosa hermosos hermosas bonito bonita bello bella belleza precioso
        preciosa lindo linda pintoresco pintoresca majestuoso imponente acogedor acogedora feo fea
        fotos
    """,
    "fun": """
        divertido divertida divertidos divertidas diversion divertirse divertimos diverti
        entretenido entretenida entretenidos entretenimiento aburrido aburrida aburridos aburrimos
        aburrimiento monotono interesante interesantes emocionante adrenalina aventura actividad
        actividades animacion animadores espectaculo espectaculos show shows musica musicos
        concierto baile bailar bailarines fiesta fiestas discoteca karaoke juegos atracciones
        toboganes tirolesa snorkel buceo kayak nadar excursion excursiones paseo recorrido
        callejoneada
    """,
    "price": """
        precio precios caro cara caros caras carisimo carisima carisimos barato barata baratos
        baratas economico economica economicos economicas costo costos coste costoso costosa cuesta
        cuestan tarifa tarifas cobran cobrar cobro cobraron pagar pagamos pague pagado pagas dinero
        pesos dolares euros cuc gratis gratuito gratuita descuento descuentos oferta promocion
        asequible asequibles accesibles razonable razonables sobreprecio estafa abusivo abusivos
        presupuesto bolsillo propina
    """,
    "crowds": """
        fila filas cola colas lleno llena llenos llenisimo repleto repleta abarrotado abarrotada
        atestado atestada saturado saturada concurrido concurrida masificado masificada
        masificacion multitud multitudes muchedumbre gentio aglomeracion aglomeraciones afluencia
        aforo tumulto empujones apretados amontonados hacinados vacio vacia espera esperas esperar
        esperando esperamos bullicio mucha_gente demasiada_gente poca_gente tanta_gente
        muchisima_gente muchos_turistas demasiados_turistas sin_gente
    """,
    "transport": """
        ubicacion ubicado ubicada localizacion localizado situado situada centrico centrica cerca
        cercano cercana cercania lejos lejano alejado alejada apartado distancia acceso llegar
        transporte traslado traslados taxi taxis uber autobus autobuses bus buses camion colectivo
        guagua metro tren ferry funicular aeropuerto coche auto carro carretera trafico
        estacionamiento estacionar estacionarse aparcamiento aparcar parking parqueo parqueadero
        valet caminando a_pie
    """,
    "service": """
        servicio atencion atendio atendieron atienden atendido atendida atendidos atender trato
        personal staff empleado empleados empleada trabajadores mesero meseros mesera meseras
        camarero camareros camarera camareras garzon garzones garzona mozo mozos recepcion
        recepcionista gerente encargado dueno duena anfitrion guia guias amable amables amabilidad
        atento atenta atentos atentas cordial cordiales servicial serviciales simpatico simpatica
        profesional profesionales grosero grosera groseros maleducado prepotente descortes lento
        lentos lentitud demora demoraron tardaron reserva reservas reservacion queja reclamo
        organizacion
    """,
    "facilities": """
        instalaciones instalacion infraestructura equipamiento mantenimiento bano banos sanitarios
        aseos vestidores regaderas casilleros piscina piscinas alberca albercas jacuzzi spa gimnasio
        ascensor ascensores elevador elevadores escaleras rampa rampas accesibilidad senalizacion
        senalamientos letreros bancas asientos sillas tumbonas camastros sombrillas mobiliario
        terraza wifi internet aire_acondicionado calefaccion ventilacion roto rota rotos averiado
        deteriorado deteriorada descuidado descuidada anticuado remodelacion renovacion
    """,
    "cleanliness": """
        limpio limpia limpios limpias limpieza limpisimo limpian limpiar limpiaron limpiaban sucio
        sucia sucios sucias suciedad higiene higienico antihigienico insalubre aseo aseado pulcro
        pulcritud impecables mugre mugroso cochino basura basuras polvo mancha manchas manchado
        manchadas moho humedad olor olores olia huele apesta apestaba hedor cucaracha cucarachas
        moscas ratas ratones chinches hormigas insectos pelos sargazo contaminado
    """,
    "food": """
        comida comidas comer comimos cocina gastronomia plato platos platillo platillos menu carta
        buffet bufet desayuno desayunos almuerzo cena cenas alimentos sabor sabores sabroso sabrosa
        delicioso deliciosa deliciosos deliciosas rico rica ricos ricas riquisimo riquisima
        exquisito exquisita insipido insipida desabrido salado crudo quemado sazon porcion
        porciones raciones ingredientes carne carnes pescado mariscos pollo langosta ceviche arroz
        pasta pizza pizzas tacos sushi ensalada sopa pan postre postres bebida bebidas tragos
        cocteles vino vinos cerveza cafe mojito mojitos
    """,
    "lodging": """
        habitacion habitaciones cuarto cuartos recamara dormitorio suite suites cabana cabanas
        bungalow villa apartamento departamento alojamiento alojamos alojarse aloje hospedaje
        hospedamos hospedarse hospede hostal posada estancia estadia cama camas colchon colchones
        almohada almohadas sabanas cobijas toallas ducha regadera agua_caliente balcon minibar
        armario televisor dormir dormimos descansar insonorizacion
    """,
    "education": """
        aprender aprendes aprende aprendi aprendimos aprenden aprendiendo aprendizaje educativo
        educativa educativos didactico didactica instructivo ilustrativo informativo informativa
        informacion explicacion explicaciones explica explican explicado explicaron ensena ensenan
        ensenanza conocimiento conocimientos enriquecedor enriquecedora historia historias
        historico historica historicos cultura cultural culturas ciencia cientifico arqueologia
        tradiciones leyenda leyendas museografia taller talleres audioguia interactivo
    """,
}

ASPECT_WORDS = {
    aspect: tuple(word.replace("_", " ") for word in words.split())
    for aspect, words in _WORDS.items()
}
